-- Evaluates one Lua chunk per line of standard input, and answers each with a line of JSON.
-- The chunks can use the global `editor`.
editor = { statuses = {}, messages = {} }
local hang_ms = tonumber(arg[1]) * 1000

-- `-l` turns this on, which makes an error of a jump from an empty line.
vim.o.verbose = 0

vim.notify = function(text) table.insert(editor.messages, text) end

local function chosen(labels)
  for index, label in ipairs(labels) do
    if editor.choice and vim.startswith(label, editor.choice) then return index end
  end
end

vim.ui.select = function(items, options, on_choice)
  local index = chosen(vim.tbl_map(options.format_item or tostring, items))
  on_choice(items[index], index)
end

--- Starts the server with no buffer open, as a plugin would at start-up.
function editor.start(cmd, root)
  local id = assert(vim.lsp.start({
    name = 'nightledger',
    cmd = cmd,
    root_dir = root,
    handlers = {
      ['nightledger/status'] = function(_, status) table.insert(editor.statuses, status) end,
      ['window/showMessage'] = function(_, shown) table.insert(editor.messages, shown.message) end,
    },
  }, { attach = false }))
  editor.client = vim.lsp.get_client_by_id(id)
  assert(vim.wait(hang_ms, function() return editor.client.initialized end), 'no server')
end

function editor.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  vim.lsp.buf_attach_client(0, editor.client.id)
end

--- What the editor shows, with lines counted from 1 and both ends included.
function editor.diagnostics()
  return vim.tbl_map(function(d)
    local ends_before_line = d.end_col == 0 and d.end_lnum > d.lnum
    return {
      path = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(d.bufnr), ':.'),
      code = d.code,
      first = d.lnum + 1,
      last = ends_before_line and d.end_lnum or d.end_lnum + 1,
      source = d.source,
      message = d.message,
    }
  end, vim.diagnostic.get())
end

function editor.execute(command, ...)
  local params = { command = command, arguments = { ... } }
  local reply, failure = editor.client:request_sync('workspace/executeCommand', params, hang_ms)
  assert(reply and not reply.err, vim.inspect(reply and reply.err or failure))
  return reply.result
end

local function answer(line)
  local request = vim.json.decode(line)
  local ok, value = pcall(function() return assert(loadstring(request.code))(unpack(request.args)) end)
  io.stdout:write(vim.json.encode({ ok = ok, value = value }), '\n')
  io.stdout:flush()
end

-- Read without blocking, so that the editor goes on hearing from the server between requests.
local input, pending, closed = vim.uv.new_pipe(), '', false
input:open(0)
input:read_start(function(_, data)
  pending, closed = pending .. (data or ''), not data
end)
while not closed do
  vim.wait(hang_ms, function() return closed or pending:find('\n') ~= nil end, 5)
  local line, rest = pending:match('^(.-)\n(.*)$')
  if line then
    pending = rest
    answer(line)
  end
end

for _, client in ipairs(vim.lsp.get_clients({ _uninitialized = true })) do
  client:stop()
  vim.wait(hang_ms, function() return vim.lsp.get_client_by_id(client.id) == nil end)
end
