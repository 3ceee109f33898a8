/** Orders a key's changes, with versions from a database's log and markers of deleted rows. */
@NullMarked
package io.tenon.connect.core.version;

import org.jspecify.annotations.NullMarked;
