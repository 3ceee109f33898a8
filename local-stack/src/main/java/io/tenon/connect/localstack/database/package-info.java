/** Database servers, and their clients. */
@NullMarked
package io.tenon.connect.localstack.database;

import org.jspecify.annotations.NullMarked;
