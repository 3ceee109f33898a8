/** The order of a key's changes: versions from a database's log, and the versions of deletes. */
@NullMarked
package io.tenon.connect.core.version;

import org.jspecify.annotations.NullMarked;
