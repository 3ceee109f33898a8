/** The options of the JDBC source. */
@NullMarked
package io.tenon.connect.jdbc.source.config;

import org.jspecify.annotations.NullMarked;
