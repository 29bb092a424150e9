function love.conf(settings)
  settings.window.title, settings.window.width, settings.window.height = "Swarm", 640, 480
  settings.modules.audio, settings.modules.sound = false, false
end
