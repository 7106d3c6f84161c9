-- Uses gosalt lsp in a project of gosalt init. Any error ends Neovim with status 1.

local patience = 60000

local function set_up()
  local manual = table.concat(vim.fn.readfile(vim.env.REPOSITORY .. '/docs/editors.md'), '\n')
  local current, older = manual:match('```lua\n(.-)```.-```lua\n(.-)```')
  loadstring(vim.fn.has('nvim-0.11') == 1 and current or older)()
end

local function await(what, holds)
  assert(vim.wait(patience, holds, 20), what .. ': ' .. vim.inspect(vim.diagnostic.get()))
end

local function open(file)
  vim.cmd('edit ' .. file)
  await('the server attaches to ' .. file, function()
    local _, client = next(vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0))
    return client and client.initialized
  end)
end

local function go_to(words)
  assert(vim.fn.search('\\V' .. words, 'wce') > 0, 'no ' .. words)
end

local function ask(method, more)
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(0, 'utf-16'), more or {})
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, patience)))
  return assert(answer.result, method .. ': ' .. vim.inspect(answer))
end

local function expect(got, part)
  local text = type(got) == 'string' and got or vim.inspect(got)
  assert(text:find(part, 1, true), part .. ' is not in ' .. text)
end

local function mend_a_slip()
  open('classes/cluster/ha/init.yml')
  vim.bo.fileformat = 'dos'
  vim.fn.append('$', '    note: "😀é ${_param:kubernetes_api_adress}"')
  await('a finding', function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  assert(vim.fn.getline('$'):sub(found.col + 1, found.end_col) == 'kubernetes_api_adress', vim.inspect(found))
  go_to('adress')
  local at = vim.lsp.util.make_position_params(0, 'utf-16').position
  local fix = ask('codeAction', { range = { start = at, ['end'] = at }, context = { diagnostics = {} } })[1]
  vim.lsp.util.apply_workspace_edit(fix.edit, 'utf-16')
  expect(vim.fn.getline('$'), '"😀é ${_param:kubernetes_api_address}"')
  await('the finding goes', function() return #vim.diagnostic.get(0) == 0 end)
  go_to('é ${_param:kub')
  expect(ask('hover').contents.value, '# 5 nodes: ctl01, ctl02, ctl03')
  expect(ask('hover').contents.value, '_param:kubernetes_api_address: 192.0.2.10')
  expect(ask('references', { context = { includeDeclaration = false } }), 'metadata/service/common.yml')
end

local function read_a_formula()
  open('formulas/kubernetes/network.sls')
  go_to('subnet: {{ kubernetes.node.pod_subnet')
  expect(ask('hover').contents.value, 'kubernetes:node:pod_subnet: 10.244.')
  go_to('salt://kubernetes/files')
  expect(ask('definition')[1].uri, '/formulas/kubernetes/files/pod-routes.service')
  vim.fn.append('$', '    - {{ kubernetes.containerd.so')
  go_to('containerd.so')
  expect(ask('completion'), 'label = "socket"')
  vim.cmd('$delete')
  go_to('- file: pod_routes_unit')
  vim.lsp.buf.definition()
  await('the cursor moves', function() return vim.fn.getline('.') == 'pod_routes_unit:' end)
end

local function rename()
  open('classes/cluster/ha/init.yml')
  go_to('    kubernetes_api_addr')
  vim.lsp.buf.rename('cluster_address')
  await('the rename', function() return vim.fn.getline('$'):find('${_param:cluster_address}', 1, true) ~= nil end)
  vim.cmd('wall')
end

local ok, err = pcall(function()
  set_up()
  mend_a_slip()
  read_a_formula()
  rename()
end)
if not ok then
  io.stderr:write(err .. '\n')
end
vim.cmd(ok and 'quitall!' or 'cquit')
