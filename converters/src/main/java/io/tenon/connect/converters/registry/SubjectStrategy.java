package io.tenon.connect.converters.registry;

import org.jspecify.annotations.Nullable;

/** Confluent's ways to name the subject of a schema. */
enum SubjectStrategy {
  TOPIC("TopicNameStrategy"),
  RECORD("RecordNameStrategy"),
  TOPIC_RECORD("TopicRecordNameStrategy");

  private final String className;

  SubjectStrategy(String className) {
    this.className = className;
  }

  String className() {
    return className;
  }

  /** Null if the strategy needs a record's name and the schema has none. */
  @Nullable String subject(String topic, boolean isKey, @Nullable String recordName) {
    return switch (this) {
      case TOPIC -> topic + (isKey ? "-key" : "-value");
      case RECORD -> recordName;
      case TOPIC_RECORD -> recordName == null ? null : topic + "-" + recordName;
    };
  }
}
