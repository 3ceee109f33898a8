package io.tenon.connect.converters.registry;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * The registry has refused a schema as incompatible with its subject. That is a misconfiguration,
 * unless one record's content has shaped the schema.
 */
public final class IncompatibleSchemaException extends ConnectException {
  private static final long serialVersionUID = 1L;

  IncompatibleSchemaException(String problem) {
    super(problem);
  }
}
