local stream, group, prefix = KEYS[1], 'workers', 'tiergate:'
local step, key, now = ARGV[1], ARGV[2], tonumber(ARGV[3])
local job, notes = prefix .. 'job:' .. key, prefix .. 'notes:' .. key
local due, parked = prefix .. 'due', prefix .. 'parked'
local week = 7 * 24 * 3600

local function ready(k)
  redis.call('XADD', stream, '*', 'job', k)
  redis.call('HSET', prefix .. 'job:' .. k, 'state', 'waiting')
  redis.call('ZREM', due, k)
end

local function delay(state, wait)
  redis.call('HSET', job, 'state', state)
  redis.call('ZADD', due, now + wait, key)
end

local function drop(entry)
  redis.call('XACK', stream, group, entry)
  redis.call('XDEL', stream, entry)
end

local function holds(token)
  return redis.call('HGET', job, 'token') == token
end

if step == 'add' then
  local spec, delivery, head, note, settle = ARGV[4], ARGV[5], ARGV[6], ARGV[7], tonumber(ARGV[8])
  local seen = prefix .. 'seen:' .. delivery
  if delivery ~= '' and redis.call('EXISTS', seen) == 1 then
    return 0
  end
  local was = redis.call('HMGET', job, 'state', 'head')
  local state, pushed = was[1], head ~= '' and head ~= was[2]
  redis.call('HSET', job, 'v', 1, 'spec', spec)
  redis.call('HINCRBY', job, 'generation', 1)
  if pushed then
    redis.call('HSET', job, 'head', head)
  end
  if note ~= '' then
    redis.call('RPUSH', notes, note)
  end
  if state == 'parked' then
    redis.call('PERSIST', job)
    redis.call('PERSIST', notes)
    redis.call('ZREM', parked, key)
    redis.call('HDEL', job, 'attempts')
  end
  if state == 'settling' then
    if pushed then
      delay('settling', settle)
    end
  elseif state ~= 'waiting' and state ~= 'running' and state ~= 'throttled' then
    ready(key)
  end
  if delivery ~= '' then
    -- GitHub can redeliver for three days, and Enterprise Server for seven.
    redis.call('SET', seen, 1, 'EX', week)
  end
  return 1

elseif step == 'promote' then
  for _, k in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, 100)) do
    ready(k)
  end
  return 0

elseif step == 'take' then
  local entry, token = ARGV[4], ARGV[5]
  if redis.call('HEXISTS', job, 'spec') == 0 then
    drop(entry)
    return {}
  end
  -- The entry may have been claimed and finished while its first reader was paused.
  if #redis.call('XRANGE', stream, entry, entry) == 0 then
    return {}
  end
  redis.call('HSET', job, 'state', 'running', 'token', token, 'entry', entry)
  local attempts = redis.call('HINCRBY', job, 'attempts', 1)
  local f = redis.call('HMGET', job, 'spec', 'generation', 'head')
  local taken = {f[1], f[2], f[3] or '', tostring(attempts)}
  for _, note in ipairs(redis.call('LRANGE', notes, 0, -1)) do
    taken[#taken + 1] = note
  end
  return taken

elseif step == 'renew' then
  local token, consumer = ARGV[4], ARGV[5]
  if not holds(token) then
    return false
  end
  redis.call('XCLAIM', stream, group, consumer, 0, redis.call('HGET', job, 'entry'), 'JUSTID')
  return redis.call('HGET', job, 'head') or ''

elseif step == 'set' then
  if not holds(ARGV[4]) then
    return false
  end
  return redis.call('SET', ARGV[5], ARGV[6], 'PX', ARGV[7])

elseif step == 'finish' then
  local token, generation, used, next, wait, attempts = ARGV[4], ARGV[5], ARGV[6], ARGV[7], tonumber(ARGV[8]), ARGV[9]
  if not holds(token) then
    return false
  end
  drop(redis.call('HGET', job, 'entry'))
  redis.call('HDEL', job, 'token', 'entry')
  redis.call('HSET', job, 'attempts', attempts)
  redis.call('LTRIM', notes, used, -1)
  if next == 'settling' or next == 'throttled' then
    delay(next, wait)
  elseif next == 'waiting' or redis.call('HGET', job, 'generation') ~= generation then
    ready(key)
  elseif next == 'delayed' then
    delay(next, wait)
  elseif next == 'parked' then
    redis.call('HSET', job, 'state', 'parked')
    redis.call('EXPIRE', job, week)
    redis.call('EXPIRE', notes, week)
    redis.call('ZADD', parked, now, key)
    redis.call('ZREMRANGEBYSCORE', parked, '-inf', now - week * 1000)
  else
    redis.call('DEL', job, notes)
  end
  return 1

elseif step == 'depth' then
  return {redis.call('XLEN', stream), redis.call('ZCARD', due), redis.call('ZCARD', parked)}
end
return redis.error_reply('unknown step ' .. step)
