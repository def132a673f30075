-- Lua's stackful coroutines, behind corobench's protocol for peers.

local wrap, yield = coroutine.wrap, coroutine.yield

local parameters = {}
for i = 2, #arg do
  local name, value = arg[i]:match("(.-)=(%d+)")
  parameters[name] = math.tointeger(tonumber(value))
end

local function print_sample(...)
  print(("sample %d %d %d %d"):format(...))
end

-- Prints samples of `iteration`, which returns a checksum and a count, until the time is up.
-- Standard Lua's only fine clock is processor time.
local function measure(iteration)
  local finish = os.clock() + parameters.total_ms / 1e3
  repeat
    local iterations, checksum, count, start, elapsed = 0, 0, 0, os.clock(), 0
    repeat
      local sum, values = iteration()
      iterations, checksum, count = iterations + 1, checksum + sum, count + values
      elapsed = os.clock() - start
    until elapsed >= parameters.sample_ms / 1e3
    print_sample(iterations, checksum, count, math.floor(elapsed * 1e9))
  until os.clock() >= finish
end

local function bytes_in(path, field)
  local file <close> = io.open(path)
  if not file then
    print("skip cannot read " .. path)
    os.exit(0)
  end
  return tonumber(file:read("a"):match(field .. ":%s*(%d+)")) * 1024
end

-- Anonymous resident memory plus page tables.
local function resident_bytes()
  return bytes_in("/proc/self/smaps_rollup", "Anonymous") + bytes_in("/proc/self/status", "VmPTE")
end

local function keep_adding(addend)
  local x = yield()
  while true do x = yield(x + addend) end
end

local function descend(levels, counted)
  if levels == 1 then return keep_adding(counted) end
  -- Not a tail call, which would leave no frame.
  descend(levels - 1, counted + 1)
end

local function start(body, ...)
  local resume = wrap(body)
  resume(...)
  return resume
end

local function round_trips(resume)
  local batch = parameters.batch
  measure(function()
    local checksum, count = 0, 0
    for x = 0, batch - 1 do checksum, count = checksum + resume(x), count + 1 end
    return checksum, count
  end)
end

local function start_ring()
  local ring = {}
  for k = 0, parameters.live - 1 do ring[k + 1] = start(keep_adding, k) end
  return ring
end

local workloads = {}

function workloads.switch()
  round_trips(start(keep_adding, 1))
end

function workloads.depth()
  round_trips(start(descend, parameters.depth, 1))
end

function workloads.create()
  local batch = parameters.batch
  local function short_lived(x) return yield(x) + 1 end
  measure(function()
    local checksum, count = 0, 0
    for x = 0, batch - 1 do
      local resume = wrap(short_lived)
      checksum, count = checksum + resume(resume(x)), count + 1
    end
    return checksum, count
  end)
end

function workloads.ring()
  local ring, laps = start_ring(), parameters.laps
  measure(function()
    local checksum, count = 0, 0
    for _ = 1, laps do
      for i = 1, #ring do checksum, count = checksum + ring[i](1), count + 1 end
    end
    return checksum, count
  end)
end

function workloads.parked()
  local before = resident_bytes()
  local ring = start_ring()
  local bytes = resident_bytes() - before
  local checksum, count = 0, 0
  for i = 1, #ring do checksum, count = checksum + ring[i](1) - (i - 1), count + 1 end
  print_sample(#ring, checksum, count, bytes)
end

workloads[arg[1]]()
