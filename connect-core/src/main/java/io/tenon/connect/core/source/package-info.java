/** What source connectors share. */
@NullMarked
package io.tenon.connect.core.source;

import org.jspecify.annotations.NullMarked;
