/** The tables, views and queries that the JDBC source reads, and the text form of their keys. */
@NullMarked
package io.tenon.connect.jdbc.source.table;

import org.jspecify.annotations.NullMarked;
