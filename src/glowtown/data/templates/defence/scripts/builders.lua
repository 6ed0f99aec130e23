-- Each player's hands: their tool, their cursor and their camera, worked by a mouse, a gamepad or fingers.

local View = require("view")
local buttons = require("buttons")
local grid = require("grid")
local match = require("match")
local preview = require("preview")
local rules = require("rules")
local structures = require("structures")
local tools = require("tools")
local town = require("town")
local waves = require("waves")

local builders = {}

local LAID_IN_LINES = {wall = true, road = true}
local FIRST_STEP_SECONDS, STEP_SECONDS = 0.28, 0.11 -- of a cursor that a stick or the D-pad moves
local LAYING_STEP_SECONDS = 0.2
local FINGER_PIXELS_PER_DEGREE = 2.9
local OFFER_TICKS = 6

-- By player's number.
local all, screens = {}, {}

function builders.add(player)
  local screen = screens[player.number] or {width = 1280, height = 720}
  builders.remove(player)
  player.enabled = false
  all[player.number] = {
    player = player,
    view = View.new(player, screen),
    buttons = buttons.lay_out(screen),
    tool = "brazier",
    tile = grid.beside(grid.tile_at(town.lantern), -4, -2),
    step_in = 0,
  }
end

function builders.remove(player)
  if all[player.number] then preview.hide(all[player.number]) end
  all[player.number] = nil
end

function builders.reset()
  for _, old in ipairs(game.tagged("preview")) do old:destroy() end
  for _, player in ipairs(game.players) do builders.add(player) end
end

-- `screen` is whatever that player's machine chose to send.
function builders.fit(player, screen)
  local function is_size(value) return type(value) == "number" and value >= 100 and value <= 20000 end
  if type(screen) ~= "table" or not is_size(screen.width) or not is_size(screen.height) then return end
  screens[player.number] = {width = screen.width, height = screen.height}
  local builder = all[player.number]
  if not builder then return end
  builder.view = View.new(player, screens[player.number])
  builder.buttons = buttons.lay_out(screen)
end

local function at_height(ray, height)
  return ray.origin + ray.direction * ((height - ray.origin.y) / math.min(ray.direction.y, -0.01))
end

-- A tower hides the ground behind it, so pointing at its side means the tower.
local function tile_under(ray)
  local tower = structures.at(grid.tile_at(at_height(ray, 3)))
  return grid.tile_at(at_height(ray, tower and tower.kind ~= "wall" and 3 or 0))
end

local function choose_tool(builder, input)
  local turn = (input.pressed("next_tool") and 1 or 0) - (input.pressed("previous_tool") and 1 or 0)
  local chosen = builder.tool
  for index, tool in ipairs(rules.tools) do
    if input.pressed(tool) then chosen = tool end
    if turn ~= 0 and tool == builder.tool then chosen = rules.tools[(index + turn - 1) % #rules.tools + 1] end
  end
  builder.tool = chosen
end

local function move_camera(builder, input, dt)
  local view, device, ray = builder.view, input.device, input.pointer
  local cursor = grid.middle(builder.tile)
  local notches = input.wheel + ((input.held("zoom_in") and 8 or 0) - (input.held("zoom_out") and 8 or 0)) * dt
  if notches ~= 0 then view:zoom(0.87 ^ math.min(math.max(notches, -20), 20), cursor) end
  if input.pressed("zoom") then view:step_zoom(cursor) end

  local look = input.look
  local drag = view.right * look.x + view.ahead * look.y
  if device == "gamepad" then
    view:pan(drag * view:metres_high() / 150)
  elseif device == "touch" then
    view:pan(drag * -FINGER_PIXELS_PER_DEGREE * view:metres_high() / view.screen.height)
  else
    view:pan(input.move * view:metres_high() * dt)
    -- In a drag, the ground stays under the mouse.
    local held = ray and input.held("grab") and view:offset_of(ray)
    if held and builder.held then view:pan(builder.held - held) end
    builder.held = held
  end
  -- The cursor comes along, so that nothing is built out of sight.
  if device ~= "keys" and drag:length() > 0 then builder.tile = grid.tile_at(cursor - view:overhang(cursor)) end
end

local function step_cursor(builder, move, dt)
  builder.step_in = builder.step_in - dt
  if move:length() < 0.35 then
    builder.is_stepping = false
  elseif not builder.is_stepping or builder.step_in <= 0 then
    local function sign(part) return math.abs(part) < 0.6 * move:length() and 0 or part > 0 and 1 or -1 end
    local tile = grid.beside(builder.tile, sign(move.x), sign(move.z))
    if not grid.ground(tile).outside or grid.ground(builder.tile).outside then builder.tile = tile end
    builder.step_in = builder.is_laying and LAYING_STEP_SECONDS or STEP_SECONDS
    if not builder.is_stepping then builder.step_in = FIRST_STEP_SECONDS end
    builder.is_stepping = true
    builder.view:keep_in_sight(grid.middle(builder.tile))
  end
end

local function use_tool(builder)
  if not tools.use(builder.tool, builder.tile) then builder.player:send("refused") end
  builder.is_laying = LAID_IN_LINES[builder.tool]
  builder.shown = nil
end

-- Goes from side to side, never across a corner, so that a quick drag leaves no gap.
local function lay_line(tool, from, to)
  for _ = 1, 40 do
    local dx, dy = to.x - from.x, to.y - from.y
    if dx == 0 and dy == 0 then return end
    if math.abs(dx) > math.abs(dy) then
      from = grid.beside(from, dx > 0 and 1 or -1, 0)
    else
      from = grid.beside(from, 0, dy > 0 and 1 or -1)
    end
    tools.use(tool, from)
  end
end

local function work(builder, input, dt)
  local before, ray, device = builder.tile, input.pointer, input.device
  local is_tap = input.pressed("tap")
  local is_pointing = ray and (is_tap or device == "keys")
  local over = is_pointing and buttons.at(builder.buttons, builder.view:on_screen(ray))
  builder.over = (over ~= "call" or match.state.phase == "break") and over or nil
  if is_pointing and not (is_tap and builder.over) then builder.tile = tile_under(ray) end
  if device ~= "keys" then step_cursor(builder, input.move, dt) end

  local is_pressing = is_tap or input.pressed("click")
  local is_second_tap = is_tap and grid.key(before) == grid.key(builder.tile)
  if input.pressed("call") or (is_pressing and builder.over == "call") then
    waves.call()
  elseif is_pressing and builder.over then
    builder.tool = builder.over
  elseif input.pressed("build") or input.pressed("click") or is_second_tap then
    use_tool(builder)
  elseif not (input.held("build") or input.held("click")) or builder.over then
    builder.is_laying = false
  elseif builder.is_laying and LAID_IN_LINES[builder.tool] then
    lay_line(builder.tool, before, builder.tile)
  end
end

-- Tells the player what their tool would do, whenever that may have changed.
local function show_offer(builder)
  local aim = ("%s %s %s"):format(builder.tool, grid.key(builder.tile), builder.over)
  if builder.shown and aim == builder.aim and game.ticks % OFFER_TICKS > 0 then return end
  local offer = tools.offer(builder.tool, builder.tile)
  local shown = ("%s %s %s %s"):format(aim, offer.verb, offer.cost, offer.problem)
  if shown == builder.shown then return end
  builder.aim = aim
  builder.shown = shown
  if builder.over then preview.hide(builder) else preview.show(builder, offer) end
  builder.player:share("me", {tool = builder.tool, over = builder.over, offer = offer})
end

function builders.update(dt)
  for _, builder in pairs(all) do
    if match.is_in_play() then
      local input = builder.player.input
      choose_tool(builder, input)
      work(builder, input, dt)
      move_camera(builder, input, dt)
      builder.view:apply()
      show_offer(builder)
    elseif match.state.phase == "title" then
      builder.view:show_title()
    else
      preview.hide(builder)
      builder.view:apply()
    end
  end
end

return builders
