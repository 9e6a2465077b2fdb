'use strict';

const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = (context) => {
  const settings = vscode.workspace.getConfiguration('smemlint');
  const watcher = vscode.workspace.createFileSystemWatcher(
    '**/{.smemlint.yaml,compile_commands.json,*.cuh,*.h,*.hpp}');
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    'smemlint',
    { command: settings.get('path'), args: ['--lsp', ...settings.get('arguments')] },
    {
      documentSelector: [{ scheme: 'file', language: 'cuda-cpp' }],
      synchronize: { fileEvents: watcher },
    });
  return client.start();
};

exports.deactivate = () => client?.stop();
