-- How far off each player's camera is. An upright screen sees less to the sides, so it stands further back.

local view = {}

local METRES = 45
local UPRIGHT_SCALE = 1.65

local scale, upright = 1, {}

function view.apply(player)
  local distance = METRES * scale * (upright[player.number] and UPRIGHT_SCALE or 1)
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
