-- Edits the project that neovim.rs has made, with the commands that a user has.

-- Only there to turn a hang into a failure.
local DEADLINE = 60000

local function wait_for(what, condition)
  assert(vim.wait(DEADLINE, condition, 5), "gave up waiting for " .. what)
end

local function check(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function edit(name)
  vim.cmd.edit(name)
  wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end

local function move_to(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
end

local function wait_for_errors(buffer, count)
  wait_for(count .. " errors", function() return #vim.diagnostic.get(buffer) == count end)
  return vim.diagnostic.get(buffer)
end

local function marked_text(error)
  return vim.api.nvim_buf_get_text(error.bufnr, error.lnum, error.col, error.end_lnum, error.end_col, {})[1]
end

local exit_code
vim.lsp.config("evloop", { on_exit = function(code) exit_code = code end })

-- Hover opens a window with the phase and the JavaScript.
edit("main.el")
local main = vim.api.nvim_get_current_buf()
move_to(2, "timeout")
vim.lsp.buf.hover()
wait_for("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
local window = vim.b.lsp_floating_preview
local hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
assert(hover:find("timers") and hover:find("setTimeout"), hover)
vim.api.nvim_win_close(window, true)

-- An error comes and goes with the typing.
vim.api.nvim_buf_set_text(0, 1, #"log '🎉🎉', ", 1, #"log '🎉🎉', ", { "ñ" })
local error = wait_for_errors(main, 1)[1]
check({ marked_text(error), error.message }, { "ñdoblé", "`ñdoblé` is not declared\nhelp: did you mean `doblé`?" })
vim.api.nvim_buf_set_text(0, 1, #"log '🎉🎉', ", 1, #"log '🎉🎉', ñ", {})
wait_for_errors(main, 0)

-- The definition is in another file, whose unsaved changes reach the importer.
move_to(2, "doblé")
vim.lsp.buf.definition()
wait_for("the jump", function() return vim.fn.expand("%:t") == "math.el" end)
check(vim.api.nvim_win_get_cursor(0), { 1, #"export fn " })
edit("lib/math.el")
vim.fn.append(1, "log (")
check(marked_text(wait_for_errors(main, 1)[1]), "'./lib/math.el'")
vim.cmd("2delete")
wait_for_errors(main, 0)

-- A rename reaches a file that is not open, which is then formatted.
vim.cmd.buffer(main)
move_to(2, "doblé")
vim.lsp.buf.rename("二倍")
wait_for("the rename", function() return vim.fn.getline(1):find("二倍") ~= nil end)
vim.cmd("silent wall")
edit("closed.el")
vim.lsp.buf.format({ timeout_ms = DEADLINE })

-- A file that does not parse has its error, is left alone by formatting, and can be mended by completion.
edit("broken.el")
check(marked_text(wait_for_errors(0, 1)[1]), "(")
vim.lsp.buf.format({ timeout_ms = DEADLINE })
check(vim.bo.modified, false)
vim.o.virtualedit = "onemore"
vim.api.nvim_win_set_cursor(0, { 2, #vim.fn.getline(2) })
local place = vim.lsp.util.make_position_params(0, "utf-16")
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", place, DEADLINE))
vim.fn.setline(2, vim.fn.getline(2) .. answer.result[1].label .. ")}")
wait_for_errors(0, 0)
vim.lsp.buf.format({ timeout_ms = DEADLINE })
vim.cmd("silent wall")

vim.lsp.get_clients()[1]:stop()
wait_for("the end of the server", function() return exit_code ~= nil end)
io.stdout:write("the server ended with ", exit_code, "\n")
