-- One player's camera. It takes in the lantern and every gate if it can, and turns sideways for an upright screen.

local town = require("town")

local View = {}
View.__index = View

local DEGREES = 30
local TANGENT = 0.268 -- of half that
local RISE, RUN = 0.8, 0.6 -- of the line from what it looks at up to the eye
local NEAREST = 70
local COARSEST = 0.29 -- metres to a unit of the screen at the start, so that a finger can hit a tile
local MARGIN = 12
local TOP_BAR, BOTTOM_BAR = 30, 90 -- how much of the screen the HUD hides
local UP = vec3(0, 1, 0)

local function clamp(value, least, most)
  return math.min(math.max(value, least), most)
end

function View.new(player, screen)
  local view = setmetatable({player = player, screen = screen}, View)
  local low, high = town.lantern - vec3(30, 0, 30), town.lantern + vec3(30, 0, 30)
  for _, gate in ipairs(town.gates) do
    low = vec3(math.min(low.x, gate.x - MARGIN), 0, math.min(low.z, gate.z - MARGIN))
    high = vec3(math.max(high.x, gate.x + MARGIN), 0, math.max(high.z, gate.z + MARGIN))
  end
  local size = high - low
  local is_sideways = screen.height > screen.width
  view.ahead = is_sideways and vec3(-1, 0, 0) or vec3(0, 0, -1)
  view.right = view.ahead:cross(UP)
  view.direction = view.ahead * RUN - UP * RISE
  local across, along = math.abs(size:dot(view.right)), math.abs(size:dot(view.ahead))
  local clear_height = math.max(screen.height - TOP_BAR - BOTTOM_BAR, 50)
  local metres_a_unit = math.max(across / screen.width, along * RISE / clear_height)
  view.whole = 1.03 * metres_a_unit * screen.height / 2 / TANGENT
  view.distance = view.whole * math.min(COARSEST / metres_a_unit, 1)
  -- What is nearer looks larger, so the near side needs more of the screen.
  view.middle = low:lerp(high, 0.5) - view.ahead * (metres_a_unit * (BOTTOM_BAR - TOP_BAR) / 2 / RISE + along * 0.04)
  view.focus = view.middle
  view:keep_in_sight(town.lantern)
  return view
end

-- How much ground the height of the picture takes in.
function View:metres_high()
  return 2 * TANGENT * self.distance
end

function View:pan(offset)
  local far = vec3(game.city.width, 0, game.city.height) * game.city.cell_metres
  local focus = self.focus + offset
  self.focus = vec3(clamp(focus.x, 0, far.x), 0, clamp(focus.z, 0, far.z))
end

-- Going in, the place `toward` keeps its spot in the picture. Going out, the view drifts back to the middle.
function View:zoom(factor, toward)
  local distance = clamp(self.distance * factor, math.min(NEAREST, self.whole), self.whole * 1.15)
  if factor < 1 then
    self:pan((toward - self.focus) * (1 - distance / self.distance))
  elseif self.distance < self.whole then
    self.focus = self.focus:lerp(self.middle, math.min((distance - self.distance) / (self.whole - self.distance), 1))
  end
  self.distance = distance
end

-- Goes in by steps, and then all the way out.
function View:step_zoom(toward)
  self:zoom(self.distance > 1.7 * NEAREST and 0.55 or self.whole / self.distance, toward)
end

-- How far a place lies beyond the part of the picture that the HUD leaves clear.
function View:overhang(place)
  local away, half = place - self.focus, self:metres_high() / 2
  local across, along = away:dot(self.right), away:dot(self.ahead)
  local wide = 0.8 * half * self.screen.width / self.screen.height
  return self.right * (across - clamp(across, -wide, wide)) + self.ahead * (along - clamp(along, -0.5 * half, half))
end

function View:keep_in_sight(place)
  self:pan(self:overhang(place))
end

-- Where on the screen a ray from the eye is, in the UI's units from the top left.
function View:on_screen(ray)
  local units = self.screen.height / 2 / TANGENT / ray.direction:dot(self.direction)
  local up = self.right:cross(self.direction)
  local x = self.screen.width / 2 + ray.direction:dot(self.right) * units
  local y = self.screen.height / 2 - ray.direction:dot(up) * units
  return x, y
end

-- The way over the ground from the middle of the picture to where a ray from the eye lands. Panning doesn't change it.
function View:offset_of(ray)
  return ray.direction * (self.distance * RISE / math.max(-ray.direction.y, 0.01)) - self.direction * self.distance
end

function View:apply()
  local eye = self.focus - self.direction * self.distance
  if eye == self.eye then return end
  self.eye = eye
  self.player.camera.place(eye, self.focus, {degrees = DEGREES})
end

-- A closer look at the lantern, from one side of the title's menu.
function View:show_title()
  local target = town.lantern + vec3(-38, 0, 10)
  self.eye = nil
  self.player.camera.place(target + vec3(30, 60, 120), target, {degrees = DEGREES})
end

return View
