-- `:Nightledger COMMAND [WORD…] [--option[=value]…]`
local client = require('nightledger.client')

local M = {}

-- For each command of the server's, the option that plain words go to.
local COMMANDS = {
  accept = 'path',
  ['accept-hunk'] = false,
  checkpoint = 'message',
  checkpoints = 'session',
  debrief = 'session',
  diff = 'path',
  doctor = false,
  init = 'scope',
  next = false,
  previous = false,
  prove = 'session',
  ['revert-hunk'] = false,
  review = false,
  rollback = 'seq',
  ['start-anew'] = false,
  status = false,
  undo = false,
  uninstall = false,
  verify = false,
}
local SERVER_NAMES = {
  ['accept-hunk'] = 'acceptHunk',
  diff = 'showDiff',
  next = 'nextHunk',
  previous = 'nextHunk',
  ['revert-hunk'] = 'revertHunk',
  ['start-anew'] = 'startAnew',
  undo = 'undoDecision',
}
local AT_THE_CURSOR = { 'accept-hunk', 'next', 'previous', 'revert-hunk' }
local SWITCHES =
  { 'all', 'all-sessions', 'apply', 'cause', 'force', 'shared', 'unclaimed', 'undo', 'verify' }
local LISTS = { 'agent', 'only', 'path', 'scope' }

local function complain(text) vim.notify('Nightledger: ' .. text, vim.log.levels.ERROR) end

local function options_of(words, plain)
  local options, key = {}, plain
  for _, word in ipairs(words) do
    local name, value = word:match('^%-%-([^=]+)=?(.*)$')
    if vim.list_contains(SWITCHES, name) then
      options[name], key = value == '' or value, plain
    elseif name and value == '' then
      key = name
    else
      key, value = name or key, value or word
      if not key then return nil, word end
      if key == 'path' then
        value = vim.fn.fnamemodify(value == '%' and vim.fn.expand('%') or value, ':p')
      end
      if vim.list_contains(LISTS, key) then
        options[key] = vim.list_extend(options[key] or {}, { value })
      else
        options[key] = options[key] and options[key] .. ' ' .. value or value
      end
    end
  end
  return options
end

local function list_findings(running)
  local namespace = vim.lsp.diagnostic.get_namespace(running.id)
  if #vim.diagnostic.get(nil, { namespace = namespace }) == 0 then
    vim.notify('Nightledger: no findings.')
  end
  vim.diagnostic.setqflist({ namespace = namespace, title = 'Nightledger' })
end

function M.run(words)
  local name = table.remove(words, 1) or 'debrief'
  if COMMANDS[name] == nil and name ~= 'findings' then
    local known = table.concat(M.complete('', ''), ', ')
    return complain(('there is no command %s. Try %s.'):format(name, known))
  end
  local options, stray = options_of(words, COMMANDS[name])
  if not options then return complain(('%s does not take %s.'):format(name, stray)) end
  options.folder = client.project() or vim.fs.root(vim.fn.getcwd(), '.git') or vim.fn.getcwd()

  local running = client.await(options.folder)
  if not running then return complain('the server does not start. See :checkhealth nightledger.') end
  if name == 'findings' then return list_findings(running) end
  if vim.list_contains(AT_THE_CURSOR, name) and vim.bo.buftype == '' and vim.fn.bufname() ~= '' then
    options.path, options.line = vim.api.nvim_buf_get_name(0), vim.fn.line('.')
  end
  if name == 'previous' then options.backward = true end
  client.execute('nightledger.' .. (SERVER_NAMES[name] or name), options)
end

function M.complete(lead, line)
  if line:match('^%s*%S+%s+%S+%s') then return vim.fn.getcompletion(lead, 'file') end
  local names = vim.list_extend(vim.tbl_keys(COMMANDS), { 'findings' })
  table.sort(names)
  return vim.tbl_filter(function(name) return vim.startswith(name, lead) end, names)
end

return M
