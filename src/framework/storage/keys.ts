export { keyFile } from "./key-file.js";
export { addKey, removeKey } from "./key-records.js";
