-- Each coin runs its own copy of this, in which `self` is that coin.

function on_tick(dt)
  self:turn(120 * dt)
end

function on_trigger_enter(other)
  for _, player in ipairs(game.players) do
    if other == player then
      game.sound.play("pickup", {at = self.position})
      self:destroy()
    end
  end
end
