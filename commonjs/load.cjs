// jest replaces `require` with a loader that takes no ES modules. A module that is made by hand has Node's own, which does.
const Module = require("node:module");

module.exports = (path) => new Module(__filename).require(require.resolve(path));
