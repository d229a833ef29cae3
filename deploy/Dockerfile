# From the repository's root: docker build -f deploy/Dockerfile -t tiergate .
FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /tiergate ./cmd/tiergate

FROM node:22-alpine AS ast-grep
RUN npm install --prefix /npm --ignore-scripts --no-audit --no-fund @ast-grep/cli@0.51.3 \
    && install -m 755 /npm/node_modules/@ast-grep/cli-linux-*-musl/ast-grep /ast-grep

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git libgcc tini \
    && adduser -D -H -u 10001 tiergate
COPY --from=ast-grep /ast-grep /usr/local/bin/
COPY --from=build /tiergate /usr/local/bin/
USER 10001:10001
# A program that cannot start fails the build, not the first review.
RUN git --version && ast-grep --version && tiergate --version
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
# tini reaps the helpers of a git process that was cancelled.
ENTRYPOINT ["/sbin/tini", "--", "tiergate"]
CMD ["serve"]
