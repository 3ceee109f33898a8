/** Standard SQL, for any other driver that the plugin's folder holds. */
@NullMarked
package io.tenon.connect.jdbc.standard;

import org.jspecify.annotations.NullMarked;
