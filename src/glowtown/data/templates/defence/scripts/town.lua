-- The lantern, which stands at the map's start mark, and the Gloom's gates, which stand at its spawn marks.
-- A map with too few marks is given gates, so any map can be played.

local grid = require("grid")

local town = {}

local MOST_GATES = 3
local NEAREST_GATE, USUAL_GATE, FURTHEST_GATE = 30, 100, 140 -- from the lantern
local GATES_APART = 40
local KEPT_CLEAR = 8 -- round the lantern and each gate

-- The way that the Gloom takes from a place to the lantern, and its length.
function town.route_from(place)
  local corners = game.find_path(place, town.lantern, 5000, {through_walls = true})
  if not corners then return nil end
  table.insert(corners, 1, place)
  local length = 0
  for index = 2, #corners do length = length + corners[index]:distance(corners[index - 1]) end
  return corners, length
end

-- On a large map, a gate moves along its route until it is near enough.
local function drawn_in(corners)
  if corners[1]:distance(town.lantern) <= FURTHEST_GATE then return corners[1] end
  for index = 2, #corners do
    local from, to = corners[index - 1], corners[index]
    for metres = 0, from:distance(to), 3 do
      local place = from:lerp(to, metres / math.max(from:distance(to), 1))
      if place:distance(town.lantern) <= USUAL_GATE and not game.city.building_at(place) then return place end
    end
  end
end

local function has_room(gates, place)
  for _, gate in ipairs(gates) do
    if gate.place:distance(place) < GATES_APART then return false end
  end
  return #gates < MOST_GATES and place:distance(town.lantern) >= NEAREST_GATE
end

local function try_gate(gates, place)
  local ground = game.city.ground_at(place)
  if not ground or ground == "water" or ground == "building" or not has_room(gates, place) then return end
  local corners, length = town.route_from(place)
  place = corners and drawn_in(corners)
  if place and has_room(gates, place) then gates[#gates + 1] = {place = place, length = length} end
end

local function find_gates()
  local gates, marks = {}, game.city.spawn_marks
  for index = 1, #marks, #marks // 24 + 1 do try_gate(gates, marks[index]) end
  for radius = USUAL_GATE, 2 * NEAREST_GATE, -20 do
    -- Each step goes most of the way round, so that the first few are far apart.
    for step = 0, 11 do
      try_gate(gates, town.lantern + quat.from_axis_angle({0, 1, 0}, step * 150) * vec3(-radius, 0, 0))
    end
  end
  -- The furthest opens first.
  table.sort(gates, function(a, b) return a.length > b.length end)
  for index, gate in ipairs(gates) do gates[index] = gate.place end
  return gates
end

-- For a map with no place for a gate, such as one of water: a road toward the furthest corner.
local function build_causeway()
  local size = vec3(game.city.width, 0, game.city.height) * game.city.cell_metres
  local here, last = grid.tile_at(town.lantern), grid.tile_at(size - vec3(grid.metres(), 0, grid.metres()))
  local most = USUAL_GATE * 0.7 // grid.metres()
  local function toward(at, far)
    return math.floor(at > far / 2 and math.max(at - most, 0) or math.min(at + most, far))
  end
  local gate = {x = toward(here.x, last.x), y = toward(here.y, last.y)}
  for x = math.min(here.x, gate.x), math.max(here.x, gate.x) do grid.paint("road", {x = x, y = here.y}) end
  for y = math.min(here.y, gate.y), math.max(here.y, gate.y) do grid.paint("road", {x = gate.x, y = y}) end
  return grid.middle(gate)
end

function town.found()
  -- The lantern stands where four tiles meet, in a paved square.
  local half = vec3(grid.metres() / 2, 0, grid.metres() / 2)
  local corner = grid.tile_at(game.player.position + half)
  corner.x = math.max(math.min(corner.x, game.city.width // 2 - 1), 1)
  corner.y = math.max(math.min(corner.y, game.city.height // 2 - 1), 1)
  town.lantern = grid.middle(corner) - half
  grid.paint("road", grid.beside(corner, -2, -2), 4)
  grid.clear(grid.beside(corner, -2, -2), 4)
  game.spawn("assets/models/lantern.glb", {name = "lantern", position = town.lantern})
  game.spawn(nil, {
    name = "lamplight",
    position = town.lantern + vec3(0, 21, 0),
    light = {colour = "#ffcf7a", strength = 0.6, reach = 60},
  })

  town.gates = find_gates()
  if #town.gates == 0 then town.gates = {build_causeway()} end
  for _, gate in ipairs(town.gates) do
    grid.clear(grid.beside(grid.tile_at(gate), -1, -1), 3)
    game.spawn("assets/models/gate.glb", {position = gate, scale = 0.5, tags = "gate"})
  end
end

-- The others lie small until their wave comes.
function town.open_gates(count)
  for index, gate in ipairs(game.tagged("gate")) do
    gate:tween(0.8, {scale = index <= count and 1.15 or 0.5, ease = "back"})
  end
end

function town.is_kept_clear(place)
  for _, gate in ipairs(town.gates) do
    if gate:distance(place) < KEPT_CLEAR then return true end
  end
  return town.lantern:distance(place) < KEPT_CLEAR
end

function town.flicker()
  game.particles(town.lantern + vec3(0, 11, 0), {colour = "#8a3cf0", count = 8, size = 4, speed = 7, growth = 2})
end

function town.put_out()
  game.find("lantern").hidden_parts = {"light"}
  game.find("lamplight"):destroy()
  game.time_of_day = 19.2
end

function town.celebrate()
  for index, colour in ipairs({"#ffc845", "#ff6a4a", "#5ff5e6", "#fff6e3"}) do
    game.particles(town.lantern + vec3(0, 18, 0), {
      kind = "chip", colour = colour, glow = 1, count = 150, size = 0.7, seconds = 5, speed = 12 + 4 * index,
      velocity = {0, 14, 0},
    })
  end
end

function town.save()
  local gates = {}
  for index, gate in ipairs(town.gates) do gates[index] = {x = gate.x, z = gate.z} end
  return {x = town.lantern.x, z = town.lantern.z, gates = gates}
end

function town.restore(saved)
  town.lantern = vec3(saved.x, 0, saved.z)
  town.gates = {}
  for index, gate in ipairs(saved.gates) do town.gates[index] = vec3(gate.x, 0, gate.z) end
end

return town
