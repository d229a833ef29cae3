local stream, group, consumer, prefix = KEYS[1], 'workers', 'any', 'tiergate:'
local step, key = ARGV[1], ARGV[2]
local job, notes = prefix .. 'job:' .. key, prefix .. 'notes:' .. key
local due, parked, lanes, taken = prefix .. 'due', prefix .. 'parked', prefix .. 'lanes', prefix .. 'taken'
local week = 7 * 24 * 3600
-- Redis's clock is the only one that all replicas agree on.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local steps = {}

-- A job waits in its repository's lane. The stream entry is a ticket for whichever job is next.
local function ready(k)
  local lane = string.match(k, '^[^:]*')
  redis.call('XADD', stream, '*', 'v', 1)
  if redis.call('RPUSH', prefix .. 'lane:' .. lane, k) == 1 then
    redis.call('RPUSH', lanes, lane)
  end
  redis.call('HSET', prefix .. 'job:' .. k, 'state', 'waiting', 'ready', now)
  redis.call('ZREM', due, k)
end

local function nextInTurn()
  local lane = redis.call('LPOP', lanes)
  if not lane then
    return false
  end
  local k = redis.call('LPOP', prefix .. 'lane:' .. lane)
  if redis.call('LLEN', prefix .. 'lane:' .. lane) > 0 then
    redis.call('RPUSH', lanes, lane)
  end
  return k
end

local function delay(state, wait)
  redis.call('HSET', job, 'state', state)
  redis.call('ZADD', due, now + wait, key)
end

local function unpark()
  redis.call('PERSIST', job)
  redis.call('PERSIST', notes)
  redis.call('ZREM', parked, key)
  redis.call('HDEL', job, 'attempts', 'retry', 'cause')
end

local function drop(entry)
  redis.call('XACK', stream, group, entry)
  redis.call('XDEL', stream, entry)
  redis.call('HDEL', taken, entry)
end

local function renew(token)
  local held = redis.call('HMGET', job, 'token', 'entry')
  if held[1] ~= token then
    return false
  end
  redis.call('XCLAIM', stream, group, consumer, 0, held[2], 'JUSTID')
  return 1
end

local function holds(token)
  return redis.call('HGET', job, 'token') == token
end

function steps.add(spec, installation, once, remember, delivery, head, note, settle, rest)
  local seen = prefix .. 'seen:' .. once
  if once ~= '' and redis.call('EXISTS', seen) == 1 then
    return 0
  end
  local was = redis.call('HMGET', job, 'state', 'head', 'attempts', 'turn')
  local state, pushed = was[1], head ~= '' and head ~= was[2]
  if tonumber(rest) > 0 then
    local since = state == 'parked' and redis.call('ZSCORE', parked, key)
    local busy = state == 'running' or tonumber(was[3] or 0) > 0
    if since and now - since < tonumber(rest) or busy or was[4] and state == 'delayed' then
      return 0
    end
  end
  redis.call('HSET', job, 'v', 1, 'spec', spec, 'installation', installation)
  redis.call('HINCRBY', job, 'generation', 1)
  if delivery ~= '' then
    redis.call('HSET', job, 'delivery', delivery)
  end
  if pushed then
    redis.call('HSET', job, 'head', head)
  end
  if note ~= '' then
    redis.call('RPUSH', notes, note)
  end
  if state == 'parked' then
    unpark()
  end
  if state == 'settling' then
    if pushed then
      delay('settling', settle)
    end
  elseif state ~= 'waiting' and state ~= 'running' and state ~= 'throttled' then
    ready(key)
  end
  if once ~= '' then
    redis.call('SET', seen, 1, 'PX', remember)
  end
  return 1
end

function steps.promote()
  for _, k in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, 100)) do
    ready(k)
  end
  return 0
end

function steps.take(entry, token)
  -- The entry may have been claimed and finished while its first reader was paused.
  if #redis.call('XRANGE', stream, entry, entry) == 0 then
    return {}
  end
  local orphan = redis.call('HGET', taken, entry)
  key = orphan or nextInTurn() or ''
  job = prefix .. 'job:' .. key
  -- A job that was removed leaves its ticket behind.
  local was = redis.call('HMGET', job, 'state', 'entry')
  if orphan and was[2] ~= entry or not orphan and was[1] ~= 'waiting' then
    drop(entry)
    return {}
  end
  redis.call('HSET', taken, entry, key)
  redis.call('HSET', job, 'state', 'running', 'token', token, 'entry', entry)
  local attempts = redis.call('HINCRBY', job, 'attempts', 1)
  local f = redis.call('HMGET', job, 'spec', 'generation', 'head', 'delivery', 'installation', 'ready', 'retry')
  local paused = math.max(redis.call('PTTL', prefix .. 'pause:' .. f[5]), 0)
  local fields = {key, f[1], f[2], f[3] or '', f[4] or '', tostring(attempts), tostring(paused), tostring(math.max(now - (f[6] or now), 0)), tostring(math.max((f[7] or now) - now, 0))}
  for _, note in ipairs(redis.call('LRANGE', prefix .. 'notes:' .. key, 0, -1)) do
    fields[#fields + 1] = note
  end
  return fields
end

steps.renew = renew

function steps.set(token, name, value, keep)
  return holds(token) and redis.call('SET', name, value, 'PX', keep)
end

-- A lock is only as good as its holder's lease, so one that a dead worker left is free.
function steps.lock(token, name, keep)
  if not holds(token) then
    return false
  end
  local theirs, holder = string.match(redis.call('GET', name) or '', '^(%S+) (.*)$')
  if theirs and redis.call('HGET', prefix .. 'job:' .. holder, 'token') == theirs then
    return 0
  end
  redis.call('SET', name, token .. ' ' .. key, 'PX', keep)
  return 1
end

function steps.unlock(token, name)
  return redis.call('GET', name) == token .. ' ' .. key and redis.call('DEL', name) or 0
end

function steps.pause(installation, wait)
  local name = prefix .. 'pause:' .. installation
  return redis.call('PTTL', name) < tonumber(wait) and redis.call('SET', name, 1, 'PX', wait) or 0
end

-- An installation's writes are a sorted set, by time. A job's turn is `burst` places in it, which
-- may lie in the future; so jobs that must wait come back one by one, and not all at once.
local burst, minute, hour = 4, 60000, 3600000

local function writes()
  return prefix .. 'writes:' .. redis.call('HGET', job, 'installation')
end

local function giveUpPlaces(most)
  for i = 1, burst do
    if most > 0 then
      most = most - redis.call('ZREM', writes(), key .. '#' .. i)
    end
  end
end

local function book(limits)
  giveUpPlaces(burst)
  local turn = now
  for window, limit in pairs(limits) do
    local rank = math.max(limit - burst, 0)
    local oldest = redis.call('ZREVRANGE', writes(), rank, rank, 'WITHSCORES')[2]
    turn = math.max(turn, oldest and oldest + window or 0)
  end
  for i = 1, burst do
    redis.call('ZADD', writes(), turn, key .. '#' .. i)
  end
  redis.call('HSET', job, 'turn', turn)
  redis.call('PEXPIRE', writes(), math.max(redis.call('PTTL', writes()), turn - now + hour))
  return turn
end

function steps.write(token, id, urgent, perMinute, perHour)
  if not renew(token) then
    return false
  end
  local limits = {}
  -- The windows are keyed as text: the embedded Redis would fill an array up to a number.
  for window, limit in pairs({[tostring(minute)] = tonumber(perMinute), [tostring(hour)] = tonumber(perHour)}) do
    limits[window] = limit > 0 and limit or nil
  end
  if next(limits) == nil then
    return 0
  end
  redis.call('ZREMRANGEBYSCORE', writes(), '-inf', now - hour)
  if urgent ~= '1' then
    local turn = tonumber(redis.call('HGET', job, 'turn') or book(limits))
    if turn > now then
      return turn - now
    end
    giveUpPlaces(1)
    for window, limit in pairs(limits) do
      if redis.call('ZCOUNT', writes(), now - window + 1, now) >= limit then
        return math.max(book(limits) - now, 1)
      end
    end
  end
  redis.call('ZADD', writes(), now, id)
  redis.call('PEXPIRE', writes(), math.max(redis.call('PTTL', writes()), hour))
  return 0
end

function steps.finish(token, generation, used, state, wait, attempts, keepTurn, cause)
  if not holds(token) then
    return false
  end
  drop(redis.call('HGET', job, 'entry'))
  redis.call('HDEL', job, 'token', 'entry')
  redis.call('HSET', job, 'attempts', attempts)
  -- The time of the next attempt is kept apart from `due`, which an event overrules.
  if attempts == '0' then
    redis.call('HDEL', job, 'retry')
  elseif state == 'delayed' then
    redis.call('HSET', job, 'retry', now + wait)
  end
  redis.call('LTRIM', notes, used, -1)
  if keepTurn ~= '1' and redis.call('HDEL', job, 'turn') == 1 then
    giveUpPlaces(burst)
  end
  if state == 'settling' or state == 'throttled' then
    delay(state, wait)
  elseif state == 'waiting' or redis.call('HGET', job, 'generation') ~= generation then
    ready(key)
  elseif state == 'delayed' then
    delay(state, wait)
  elseif state == 'parked' then
    redis.call('HSET', job, 'state', 'parked', 'cause', cause)
    redis.call('EXPIRE', job, week)
    redis.call('EXPIRE', notes, week)
    redis.call('ZADD', parked, now, key)
    redis.call('ZREMRANGEBYSCORE', parked, '-inf', now - week * 1000)
  else
    redis.call('DEL', job, notes)
  end
  return 1
end

function steps.remove()
  local entry = redis.call('HGET', job, 'entry')
  if entry then
    drop(entry)
  end
  redis.call('ZREM', due, key)
  redis.call('ZREM', parked, key)
  return redis.call('DEL', job, notes)
end

function steps.retry()
  if redis.call('HGET', job, 'state') ~= 'parked' then
    return 0
  end
  unpark()
  ready(key)
  return 1
end

-- The oldest ready job is at the head of some lane.
function steps.age()
  local oldest = now
  for _, lane in ipairs(redis.call('LRANGE', lanes, 0, -1)) do
    local first = redis.call('LINDEX', prefix .. 'lane:' .. lane, 0)
    oldest = math.min(oldest, tonumber(first and redis.call('HGET', prefix .. 'job:' .. first, 'ready') or now))
  end
  return now - oldest
end

return steps[step](unpack(ARGV, 3))
