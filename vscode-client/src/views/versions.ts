/** Stored versions of files, as read-only files, so that the editor's own viewers show them. */

import * as vscode from "vscode";
import type { Hunk, Options } from "../protocol";
import type { Server } from "../server/server";
import { inert } from "../text";

export const VERSION_SCHEME = "nightledger-version";
// Their viewers cannot load a URI that has a query, so the path has to say which version it is.
const MEDIA = /\.(avif|bmp|gif|ico|jpe?g|png|svg|webp|mp[34]|og[ag]|wav|webm)$/i;

/** It has the content of `blob`, or else `text`. `hunk` is what its lenses act on. */
export interface Version {
  folder: string;
  blob?: string;
  text?: string;
  hunk?: Pick<Hunk, "id" | "lines" | "canAccept" | "canRevert" | "isDeletion"> & {
    reason?: string;
  };
}

export function versionUri(path: string, version: Version): vscode.Uri {
  const query = JSON.stringify(version);
  if (!MEDIA.test(path))
    return vscode.Uri.from({ scheme: VERSION_SCHEME, path: `/${path}`, query });
  const folder = Buffer.from(query).toString("base64url");
  return vscode.Uri.from({ scheme: VERSION_SCHEME, path: `/${folder}/${path}` });
}

export function versionOf({ query, path }: vscode.Uri): Version {
  const inPath = () => Buffer.from(path.split("/")[1] ?? "", "base64url").toString();
  return JSON.parse(query.startsWith("{") ? query : inPath()) as Version;
}

export function versions(server: Server): vscode.Disposable {
  const readFile = async (uri: vscode.Uri) => {
    if (!uri.query && !MEDIA.test(uri.path)) throw vscode.FileSystemError.FileNotFound(uri);
    const { folder, blob, text = "" } = versionOf(uri);
    if (!blob) return Buffer.from(text);
    return Buffer.from((await server.call("content", { folder, blob })).base64, "base64");
  };
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const files: vscode.FileSystemProvider = {
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => vscode.Disposable.from(),
    stat: async (uri) => {
      const size = (await readFile(uri)).length;
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size };
    },
    readFile,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const options = { isReadonly: true, isCaseSensitive: true };
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(VERSION_SCHEME, files, options),
    vscode.languages.registerCodeLensProvider(
      { scheme: VERSION_SCHEME },
      { provideCodeLenses: ({ uri }) => lensesOf(versionOf(uri)) },
    ),
  );
}

function lensesOf({ folder, hunk }: Version): vscode.CodeLens[] {
  if (!hunk) return [];
  const line = (hunk.lines?.[0] ?? 1) - 1;
  const lens = (title: string, name: string, options: Options = { folder, hunk: hunk.id }) =>
    new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
      title,
      command: `nightledger.${name}`,
      arguments: [options],
    });
  const [keep, back] = hunk.isDeletion ? ["Accept the deletion", "Restore"] : ["Accept", "Revert"];
  return [
    ...(hunk.canAccept ? [lens(keep, "acceptHunk")] : []),
    ...(hunk.canRevert ? [lens(back, "revertHunk")] : []),
    ...(hunk.reason ? [lens(inert(hunk.reason), "debrief", { folder })] : []),
  ];
}
