// Fairness between tenants on BullMQ, which has no groups: a job's priority is its tenant's place in line.
//
// `clock` is the place of the job that started last. A tenant's jobs get one place after another from there, so its first
// job goes before another tenant's second. An urgent job takes a place among its tenant's less urgent ones, which all
// move back by one. Rather than renumber them, `ahead` counts the moves, and a job that comes up too early goes back.
import { PRIORITY_LIMIT } from "bullmq";

/** Past this place, the numbering starts again as soon as no job waits. */
const RESTART_AFTER = 10_000;

export const LINE = `
local function line_key(queue) return P .. "line:" .. queue end
local function line_value(queue, field) return tonumber(call("HGET", line_key(queue), field)) or 0 end

-- Returns a new job's place, and the base from which place_now finds it later.
local function take_place(queue, tenant, rank)
  local key, clock = line_key(queue), line_value(queue, "clock")
  if clock > ${RESTART_AFTER} and call("EXISTS", bull_key(queue, "prioritized")) == 0 then
    call("DEL", key)
    clock = 0
  end
  -- A tenant does not wait behind its own tasks that were cancelled.
  local furthest = clock + math.max(1, call("ZCARD", P .. "open:" .. tenant))
  local place = math.min(math.max(clock, line_value(queue, tenant .. ":last:" .. rank) + 1), furthest, ${PRIORITY_LIMIT})
  call("HSET", key, tenant .. ":last:" .. rank, place)
  for lower = rank + 1, 2 do
    local last = tenant .. ":last:" .. lower
    call("HSET", key, last, math.max(line_value(queue, last) + 1, place))
    call("HINCRBY", key, tenant .. ":ahead:" .. lower, 1)
  end
  return place, place - line_value(queue, tenant .. ":ahead:" .. rank)
end

local function place_now(queue, tenant, rank, base)
  return math.min(base + line_value(queue, tenant .. ":ahead:" .. rank), ${PRIORITY_LIMIT})
end

local function advance_clock(queue, place)
  if place > line_value(queue, "clock") then call("HSET", line_key(queue), "clock", place) end
end
`;
