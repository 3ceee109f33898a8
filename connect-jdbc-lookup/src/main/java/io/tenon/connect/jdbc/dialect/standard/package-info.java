/** Standard SQL, for any other driver that the plugin's folder holds. */
@NullMarked
package io.tenon.connect.jdbc.dialect.standard;

import org.jspecify.annotations.NullMarked;
