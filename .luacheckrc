std = "max"
max_line_length = 110
include_files = { "**/*.lua", "*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { "build/**", ".*/**" }
files["spec/**/*_spec.lua"] = { std = "+busted" }
files["examples/love"] = { std = "luajit+love" }
