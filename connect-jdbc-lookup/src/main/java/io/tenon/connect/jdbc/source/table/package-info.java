/** The tables, views and queries that the JDBC source reads. */
@NullMarked
package io.tenon.connect.jdbc.source.table;

import org.jspecify.annotations.NullMarked;
