/** The JDBC plugins, as a worker finds them. */
@NullMarked
package io.tenon.connect.jdbc;

import org.jspecify.annotations.NullMarked;
