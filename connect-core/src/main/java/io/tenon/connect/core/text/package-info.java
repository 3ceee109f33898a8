/** Names, white space and quoting, as users write them in options and in JSON. */
@NullMarked
package io.tenon.connect.core.text;

import org.jspecify.annotations.NullMarked;
