-- How far off each player's camera is. An upright screen sees less to the sides, so it stands further back.

local rules = require("rules")

local view = {}

local UPRIGHT_SCALE = 1.7

local scale, upright = 1, {}

function view.apply(player)
  local distance = rules.camera_distance * scale * (upright[player.number] and UPRIGHT_SCALE or 1)
  player.camera.follow(nil, {distance = distance})
end

function view.set(new_scale)
  scale = new_scale
  for _, player in ipairs(game.players) do view.apply(player) end
end

function view.fit(player, is_upright)
  upright[player.number] = is_upright
  view.apply(player)
end

return view
