function on_ui()
  if ui.button("Wave") then client.send("wave") end
end
