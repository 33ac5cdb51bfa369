-- One language server for the whole editor. It starts once a project is in sight.
local M = { status = nil, died = false }

local SETTINGS = '.nightledger.yaml'
local LOOK_MS, START_MS = 1000, 30000
local MAX_RESTARTS, STEADY_MS = 5, 60000

local id, deaths, stopped, roots = nil, 0, false, {}

function M.command() return vim.g.nightledger_cmd or require('nightledger.installed') end

local function get() return id and vim.lsp.get_client_by_id(id) end

local function is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == '' and vim.startswith(name, '/')
end

--- The project of the current file, else that of the working directory.
function M.project()
  local of_file = is_file(0) and vim.fs.root(0, SETTINGS)
  return of_file or vim.fs.root(vim.fn.getcwd(), SETTINGS)
end

local function announce()
  vim.api.nvim_exec_autocmds('User', { pattern = 'NightledgerStatus', modeline = false })
  vim.cmd('redrawstatus!')
end

local function attach(buffer)
  if get() and vim.api.nvim_buf_is_loaded(buffer) and is_file(buffer) then
    vim.lsp.buf_attach_client(buffer, id)
  end
end

local function on_status(_, status)
  -- JSON's null is not nil in every version.
  status.problem = type(status.problem) == 'string' and status.problem or nil
  M.status, M.died = status, false
  announce()
end

--- The built-in prompt blocks, so the diff that it asks about must be drawn first.
local function on_question(...)
  vim.cmd('silent! checktime')
  vim.cmd.redraw()
  return vim.lsp.handlers['window/showMessageRequest'](...)
end

--- A revert has written the file, and the place to go to is in what it wrote.
local function on_show(...)
  vim.cmd('silent! checktime')
  return vim.lsp.handlers['window/showDocument'](...)
end

--- Run one of the server's commands. It may ask to save first.
function M.execute(command, options)
  local params = { command = command, arguments = { options } }
  get():request('workspace/executeCommand', params, function(failure, result)
    -- A rollback has written files, and a report that was open has been written again.
    vim.cmd('silent! checktime')
    local unsaved = failure and type(failure.data) == 'table' and failure.data.unsaved or {}
    if #unsaved > 0 then
      local prompt = { prompt = 'Nightledger: ' .. failure.message }
      vim.ui.select({ 'Save and go on', 'Cancel' }, prompt, function(_, index)
        if index ~= 1 then return end
        for _, uri in ipairs(unsaved) do
          vim.api.nvim_buf_call(vim.uri_to_bufnr(uri), function() vim.cmd.write() end)
        end
        M.execute(command, options)
      end)
    elseif failure then
      vim.notify('Nightledger: ' .. failure.message, vim.log.levels.ERROR)
    elseif type(result) == 'table' and type(result.hunk) == 'table' then
      local told = ('Nightledger: %d left. %s'):format(result.left, result.hunk.messages[1])
      -- A longer line would wait for Enter.
      vim.api.nvim_echo({ { vim.fn.strcharpart(told, 0, vim.v.echospace) } }, false, {})
      -- The hover has the lines as they were, and the call that changed them.
      if type(result.line) == 'number' then vim.lsp.buf.hover({ focus = false, silent = true }) end
    end
  end)
end

local function run_action(action) M.execute(action.command, action.arguments[1]) end

local function launch(root)
  local began, namespace = vim.uv.now(), nil
  id = vim.lsp.start({
    name = 'nightledger',
    cmd = M.command(),
    root_dir = root,
    -- `:Nightledger init` is the offer: a prompt at start-up would get in the way.
    init_options = { managed = true },
    handlers = {
      ['nightledger/status'] = on_status,
      ['window/showMessageRequest'] = on_question,
      ['window/showDocument'] = on_show,
    },
    commands = {
      ['nightledger.acceptHunk'] = run_action,
      ['nightledger.revertHunk'] = run_action,
      ['nightledger.rollback'] = run_action,
    },
    on_init = function(client) namespace = vim.lsp.diagnostic.get_namespace(client.id) end,
    on_exit = vim.schedule_wrap(function(code, signal)
      -- Neovim itself clears only those of attached buffers.
      if namespace then vim.diagnostic.reset(namespace) end
      id, M.status, M.died = nil, nil, code ~= 0 or signal ~= 0
      deaths = vim.uv.now() - began > STEADY_MS and 1 or deaths + 1
      stopped = not M.died or deaths > MAX_RESTARTS
      announce()
    end),
  }, { attach = false })
  roots, stopped = { [root] = true }, id == nil
  vim.iter(vim.api.nvim_list_bufs()):each(attach)
end

local function start(root)
  if not id then launch(root) end
  local client = get()
  if client and client.initialized and not roots[root] then
    roots[root] = true
    local added = { { uri = vim.uri_from_fname(root), name = root } }
    client:notify('workspace/didChangeWorkspaceFolders', { event = { added = added, removed = {} } })
  end
end

--- The client, once it runs with `root` among its folders. Nil if it does not start.
function M.await(root)
  start(root)
  vim.wait(START_MS, function() return M.status ~= nil or id == nil end)
  if not M.status then return nil end
  start(root)
  return get()
end

local function look()
  local root = not stopped and vim.v.exiting == vim.NIL and M.project()
  if root then start(root) end
end

function M.watch()
  local group = vim.api.nvim_create_augroup('nightledger', {})
  -- Not `vim.lsp.enable`, which skips files that have no filetype.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePre' }, {
    group = group,
    callback = function(event)
      look()
      attach(event.buf)
    end,
  })
  -- This finds a project that is set up later, and brings back a server that died.
  vim.uv.new_timer():start(0, LOOK_MS, vim.schedule_wrap(look))
end

return M
