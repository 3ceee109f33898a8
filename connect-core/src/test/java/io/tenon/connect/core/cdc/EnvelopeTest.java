package io.tenon.connect.core.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.Json;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"op":"c","after":{"id":1}}                         | CREATE
          {"op":"R","after":{"id":1},"ts_ms":5}               | READ
          {"op":"u","after":{"id":1},"source":{},"extra":1}   | UPDATE
          {"op":"d","before":null}                            | DELETE
          {"op":"t","before":null,"after":null}               | TRUNCATE
          {"op":"t","source":{}}                              | TRUNCATE
          {"op":"m","source":{},"message":{"prefix":"audit"}} | MESSAGE
          """)
  void changeEventGivesItsOperation(String json, Operation expected) {
    assertThat(Envelope.operationOf(Json.read(json))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'op':'c','after':'lunch','id':1}",
        "{'op':'c','after':'lunch','source':'web','id':1}",
        "{'op':'add','after':{'id':1}}",
        "{'op':'c','source':{}}",
        "{'op':'t','source':{},'id':1}",
        "{'op':'m','source':{},'message':'hello'}",
        "{'after':{'id':1},'source':{}}"
      })
  void rowWhoseColumnsResembleAnEnvelopeIsNotAChangeEvent(String json) {
    assertThat(Envelope.operationOf(Json.read(json.replace('\'', '"')))).isNull();
  }

  @Test
  void declaredEnvelopeGivesTheSchemaOfItsRow() {
    Schema row = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
    Schema withoutOp = SchemaBuilder.struct().field("after", row).build();
    Schema envelope =
        SchemaBuilder.struct().field("op", Schema.STRING_SCHEMA).field("after", row).build();

    assertThat(Envelope.declaredRowSchema(envelope)).isEqualTo(row);
    assertThat(Envelope.declaredRowSchema(withoutOp)).isNull();
    assertThat(Envelope.declaredRowSchema(Schema.STRING_SCHEMA)).isNull();
  }
}
