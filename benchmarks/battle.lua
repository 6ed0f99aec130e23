-- A battle with no end, for memory.py: the player goes from building to building, and the dead are replaced.

local HORDE = 3000
local horde, building
local visits, deaths = 0, 0

local function move_on()
  local buildings = game.city.buildings
  visits = visits + 1
  building = buildings[visits % #buildings + 1]
  game.player.position = vec3(building.x - 1, 0, building.y - 1) * game.city.cell_metres
  game.noise(game.player.position, 80)
end

function on_level()
  horde = game.spawn_horde(HORDE)
  horde:chase(game.player)
  move_on()
end

local function throw_charge()
  local walls = building.floors[1].walls
  local place = walls[math.random(#walls)].position
  local charge = game.spawn("sphere", {position = place + vec3(0, 3, 0), body = {}, light = {}, data = {fuse = 1}})
  game.after(1, function()
    game.blast(place, 9, 400)
    if charge.exists then charge:destroy() end
  end)
end

local function shoot()
  local eye, agent = game.player.position + vec3(0, 1, 0), horde:nearest(game.player.position)
  if agent then
    game.tracer(eye, agent.position)
    game.raycast(eye, agent.position - eye)
    game.find_path(game.player, agent.position, 60)
    horde:damage(agent.position, 3, 100, {knock = 5})
  end
end

function on_start()
  on_level()
  game.every(10, move_on)
  game.every(1, throw_charge)
  game.every(0.5, shoot)
  game.every(2, function() horde:spawn(HORDE - horde.count, {at = game.player.position, spread = 60}) end)
end

function on_deaths(_, positions)
  deaths = deaths + #positions
  game.share("deaths", deaths)
end

function on_ui()
  ui.hud_text(("%d down"):format(deaths), "top")
end
