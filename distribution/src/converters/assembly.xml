<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>converters</id>
  <formats>
    <format>zip</format>
  </formats>

  <componentDescriptors>
    <componentDescriptor>src/manual.xml</componentDescriptor>
  </componentDescriptors>

  <files>
    <file>
      <source>src/converters/manifest.json</source>
      <filtered>true</filtered>
    </file>
    <file>
      <source>src/converters/THIRD-PARTY.md</source>
      <outputDirectory>doc</outputDirectory>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../examples</directory>
      <outputDirectory>etc</outputDirectory>
      <includes>
        <include>debezium-avro.json</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>src/suite/licenses</directory>
      <outputDirectory>doc/licenses</outputDirectory>
      <includes>
        <include>BSD.txt</include>
      </includes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.tenon:tenon-connect-core</include>
        <include>io.tenon:tenon-converters</include>
        <include>com.github.ben-manes.caffeine:caffeine</include>
        <include>org.antlr:antlr4-runtime</include>
        <include>org.apache.avro:avro</include>
        <include>com.google.protobuf:protobuf-java</include>
        <include>com.squareup.okio:okio-jvm</include>
        <include>com.squareup.wire:*</include>
        <include>org.jetbrains.kotlin:kotlin-stdlib</include>
        <include>com.fasterxml.jackson.core:*</include>
        <include>com.fasterxml.jackson.dataformat:jackson-dataformat-csv</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
