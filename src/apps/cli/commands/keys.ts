import { addKey, readKeys, removeKey } from "../../../framework/storage/key-records.js";
import { note, printJson, printLines } from "../terminal/output.js";
import { table } from "../terminal/table.js";

interface KeysFlags {
  keys: string;
  roles?: string[];
  permissions?: string[];
  json?: boolean;
}

export async function add(name: string, { keys: path, roles, permissions }: KeysFlags): Promise<void> {
  await printLines([await addKey(path, name, { roles, permissions })]);
  note(`Added the key '${name}'. ${path} keeps only its hash, so it cannot be shown again.`);
}

export async function list({ keys: path, json }: KeysFlags): Promise<void> {
  const keys = readKeys(path).keys.map(({ name, roles, permissions, created }) => ({
    name,
    roles,
    permissions,
    created,
  }));
  if (json) return printJson(keys);
  if (keys.length === 0) return note(`${path} has no keys.`);
  const rows = keys.map((key) => [key.name, key.created.slice(0, 10), key.roles.join(","), key.permissions.join(",")]);
  await printLines(table(["NAME", "CREATED", "ROLES", "PERMISSIONS"], rows));
}

export async function remove(name: string, { keys: path }: KeysFlags): Promise<void> {
  await removeKey(path, name);
  note(`Removed the key '${name}'.`);
}
