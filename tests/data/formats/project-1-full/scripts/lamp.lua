local ticks = 0
function on_tick()
  ticks = ticks + 1
  self:set("ticks", ticks)
end
function on_save() return ticks end
function on_load(saved) ticks = saved end
