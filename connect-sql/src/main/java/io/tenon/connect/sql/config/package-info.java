/** The options of SqlConnector. */
@NullMarked
package io.tenon.connect.sql.config;

import org.jspecify.annotations.NullMarked;
