package io.tenon.connect.it.types;

import io.tenon.connect.it.fixture.SharedCluster;
import java.util.HashMap;
import java.util.Map;

/** A way by which the rows of the table {@code source} reach a sink. */
enum TypeRoute {
  /** Debezium, in JSON with schemas and with the source's types. */
  TYPED,
  /** Debezium, in JSON with no schemas and with decimals as text. */
  SCHEMALESS,
  /** Debezium, in Avro. */
  AVRO,
  /** The JDBC source, in JSON with schemas. */
  SOURCE,
  /** The JDBC lookup, which joins the rows to schemaless records that hold only their IDs. */
  LOOKUP;

  boolean isDebezium() {
    return this != SOURCE && this != LOOKUP;
  }

  /** Returns whether a file of outcomes means this route by the name. */
  boolean isNamed(String name) {
    return name.equalsIgnoreCase(name()) || name.equals(isDebezium() ? "debezium" : "jdbc");
  }

  /** Kafka's converter cannot read the NaN that it writes, so Tenon's reads the JSON. */
  Map<String, String> converters(boolean reading) {
    if (this == AVRO) {
      return SharedCluster.avro();
    }
    Map<String, String> config = new HashMap<>(SharedCluster.json(this == TYPED || this == SOURCE));
    if (reading) {
      config.put("value.converter", "io.tenon.connect.converters.JsonFormatConverter");
    }
    return config;
  }
}
