-- Edits reverse.cu without saving, and prints what the server says after each step.
local kPatience = 300000
local published = {}

local show = vim.lsp.handlers['textDocument/publishDiagnostics']
vim.lsp.handlers['textDocument/publishDiagnostics'] = function(error, result, ...)
  published[result.uri] = result
  return show(error, result, ...)
end

local function say(label, value)
  io.stdout:write(label, ': ', tostring(value), '\n')
end

local function step(label, buffer, change)
  local uri = vim.uri_from_bufnr(buffer)
  published[uri] = nil
  change()
  assert(vim.wait(kPatience, function()
    return published[uri] and published[uri].version == vim.lsp.util.buf_versions[buffer]
  end), 'no diagnostics after: ' .. label)
  local codes = vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(buffer))
  say(label, #codes == 0 and 'none' or table.concat(codes, ' '))
  return published[uri].diagnostics[1]
end

local function replace(label, buffer, first, last, lines)
  return step(label, buffer, function()
    vim.api.nvim_buf_set_lines(0, first, last, true, lines)
  end)
end

local function applyFix(buffer, diagnostic)
  local _, reply = next(vim.lsp.buf_request_sync(buffer, 'textDocument/codeAction', {
    textDocument = { uri = vim.uri_from_bufnr(buffer) },
    range = diagnostic.range,
    context = { diagnostics = { diagnostic } },
  }, kPatience))
  step('fix applied', buffer, function()
    vim.lsp.util.apply_workspace_edit(reply.result[1].edit, 'utf-16')
  end)
end

local function line(buffer, index)
  return vim.api.nvim_buf_get_lines(buffer, index, index + 1, true)[1]
end

local function session()
  vim.cmd('set hidden')
  local source = vim.fn.bufadd('reverse.cu')
  step('opened', source, function() vim.cmd('edit reverse.cu') end)
  local _, lenses = next(vim.lsp.buf_request_sync(source, 'textDocument/codeLens', {
    textDocument = { uri = vim.uri_from_bufnr(source) },
  }, kPatience))
  say('lens', lenses.result[1].command.title)

  local race = replace('barrier deleted', source, 4, 5, {})
  local mark = vim.diagnostic.get(source)[1]
  say('marked', line(source, mark.lnum):sub(mark.col + 1, mark.end_col))
  say('related', #race.relatedInformation > 0)
  applyFix(source, race)

  replace('half typed', source, 2, 2, { 'for (int i = tile[' })
  local shift = { '/* é😀 */ int x = threadIdx.x; x >> 1;' }
  applyFix(source, replace('after wide characters', source, 2, 3, shift))
  say('line', line(source, 2))

  vim.cmd('edit include/size.cuh')
  vim.api.nvim_buf_set_lines(0, 0, 1, true, { 'constexpr int kSize = THREADS / 2;' })
  assert(vim.wait(kPatience, function() return #vim.diagnostic.get(source) > 0 end))
  say('header edited', vim.diagnostic.get(source)[1].code)

  vim.cmd('edit new.cu')
  vim.api.nvim_buf_set_lines(0, 0, 1, true, { '__global__ void k(int x) { x << 1; }' })
  assert(vim.wait(kPatience, function() return #vim.diagnostic.get(0) > 0 end))
  say('never saved', vim.diagnostic.get(0)[1].code)
end

local passed, failure = pcall(session)
if not passed then
  say('failed', failure)
end
vim.cmd(passed and 'qall!' or 'cquit')
