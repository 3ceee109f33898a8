package io.tenon.connect.converters.avro.schema;

import org.apache.avro.SchemaNormalization;

/**
 * The record in which Confluent's converter writes schemaless data. It has one optional field for
 * each type of value.
 */
public final class SchemalessAvro {
  private static final String NAME = SchemaProperties.NAMESPACE + ".Anything";

  public static final org.apache.avro.Schema SCHEMA =
      org.apache.avro.SchemaBuilder.record(NAME)
          .fields()
          .optionalBoolean("boolean")
          .optionalBytes("bytes")
          .optionalDouble("double")
          .optionalFloat("float")
          .optionalInt("int")
          .optionalLong("long")
          .optionalString("string")
          .name("array")
          .type()
          .optional()
          .array()
          .items()
          .type(NAME)
          .name("map")
          .type()
          .optional()
          .array()
          .items()
          .record(SchemaProperties.ENTRY)
          .namespace(SchemaProperties.NAMESPACE)
          .fields()
          .name(SchemaProperties.KEY)
          .type(NAME)
          .noDefault()
          .name(SchemaProperties.VALUE)
          .type(NAME)
          .noDefault()
          .endRecord()
          .endRecord();

  private SchemalessAvro() {}

  public static boolean is(org.apache.avro.Schema avro) {
    return avro.getFullName().equals(NAME)
        && SchemaNormalization.toParsingForm(avro)
            .equals(SchemaNormalization.toParsingForm(SCHEMA));
  }
}
