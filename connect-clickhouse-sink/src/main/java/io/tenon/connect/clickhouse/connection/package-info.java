/** The connection to a server, the quoting of its SQL, and the classification of its errors. */
@NullMarked
package io.tenon.connect.clickhouse.connection;

import org.jspecify.annotations.NullMarked;
