if vim.g.loaded_nightledger then return end
vim.g.loaded_nightledger = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify_once('Nightledger needs Neovim 0.11 or later.', vim.log.levels.WARN)
  return
end

require('nightledger.client').watch()

vim.api.nvim_create_user_command('Nightledger', function(call)
  require('nightledger.command').run(call.fargs)
end, {
  nargs = '*',
  desc = 'See and undo what a coding agent did',
  complete = function(lead, line) return require('nightledger.command').complete(lead, line) end,
})

-- Neovim's own `]f` and `[f` only repeat `gf`. A mapping of the user's stays.
for keys, name in pairs({ [']f'] = 'next', ['[f'] = 'previous' }) do
  if vim.fn.maparg(keys, 'n') == '' then
    vim.keymap.set('n', keys, ('<Cmd>Nightledger %s<CR>'):format(name), { desc = name .. ' finding' })
  end
end
