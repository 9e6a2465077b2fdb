-- Starts `smemlint --lsp` for CUDA buffers, in Neovim 0.7 and later. Load it from init.lua.
local client

vim.api.nvim_create_autocmd('FileType', {
  pattern = 'cuda',
  callback = function(event)
    local config = { name = 'smemlint', cmd = { 'smemlint', '--lsp' }, root_dir = vim.fn.getcwd() }
    if vim.lsp.start then
      vim.lsp.start(config)
    else
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client)
    end
    vim.api.nvim_create_autocmd({ 'CursorHold', 'InsertLeave' }, {
      buffer = event.buf,
      callback = function() vim.lsp.codelens.refresh({ bufnr = event.buf }) end,
    })
  end,
})
