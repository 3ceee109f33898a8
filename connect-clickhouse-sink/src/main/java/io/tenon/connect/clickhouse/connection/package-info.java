/** Reaching a server, its SQL's spelling, and the sorting of its failures. */
@NullMarked
package io.tenon.connect.clickhouse.connection;

import org.jspecify.annotations.NullMarked;
