<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>converters</id>
  <formats>
    <format>zip</format>
  </formats>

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
      <directory>${project.basedir}/..</directory>
      <outputDirectory>doc</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>LICENSE</include>
        <include>NOTICE</include>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>docs/*</include>
        <include>examples/*</include>
        <include>monitoring/*</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../examples</directory>
      <outputDirectory>etc</outputDirectory>
      <includes>
        <include>debezium-avro.json</include>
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
        <include>org.apache.avro:avro</include>
        <include>com.fasterxml.jackson.core:*</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
