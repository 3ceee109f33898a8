package io.tenon.connect.converters.avro.schema;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Names the records of a declared schema as ksqlDB does, so that the two can share a subject. */
final class KsqlRecordNames {
  private KsqlRecordNames() {}

  static Schema apply(Schema schema, String name) {
    SchemaBuilder named =
        switch (schema.type()) {
          case ARRAY -> SchemaBuilder.array(apply(schema.valueSchema(), name));
          case MAP ->
              SchemaBuilder.map(
                      apply(schema.keySchema(), name + "_MapKey"),
                      apply(schema.valueSchema(), name + "_MapValue"))
                  .name(name);
          case STRUCT -> struct(schema, name);
          default -> null;
        };
    if (named == null) {
      return schema;
    }
    return (schema.isOptional() ? named.optional() : named).build();
  }

  private static SchemaBuilder struct(Schema schema, String name) {
    SchemaBuilder struct = SchemaBuilder.struct().name(name);
    schema
        .fields()
        .forEach(
            field -> struct.field(field.name(), apply(field.schema(), name + "_" + field.name())));
    return struct;
  }
}
