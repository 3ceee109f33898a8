/** How the plugins reach a database: their options for it, and a pool with deadlines. */
@NullMarked
package io.tenon.connect.jdbc.connection;

import org.jspecify.annotations.NullMarked;
