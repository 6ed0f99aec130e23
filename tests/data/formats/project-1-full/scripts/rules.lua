function on_start()
  game.spawn_horde(5, {at = {{25, 0, 27}}})
  print("best " .. game.stored("best", {score = 0}).score)
end
function on_message(name) print("heard " .. name) end
