/** The three kinds of failure: a bad record, an outage and a misconfiguration. */
@NullMarked
package io.tenon.connect.core.failure;

import org.jspecify.annotations.NullMarked;
