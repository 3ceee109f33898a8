/**
 * The JDBC source's task loop. It reads each table behind a cursor that never passes an open
 * transaction, and turns the rows into a changelog.
 */
@NullMarked
package io.tenon.connect.jdbc.source;

import org.jspecify.annotations.NullMarked;
