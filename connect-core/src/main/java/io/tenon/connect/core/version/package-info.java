/**
 * Orders a key's changes, with versions from a database's log, markers of deleted rows, and the log
 * of replayed dead letters.
 */
@NullMarked
package io.tenon.connect.core.version;

import org.jspecify.annotations.NullMarked;
