import type { Wordings } from "./template.ts";

/** Why a file was not read in full, and what to do about it. */
export const FILES = {
  unknown_format: [
    "Cotejo cannot read .{extension} files.",
    "Cotejo no puede leer archivos .{extension}.",
  ],
  save_as: ["Save it as {one} or {other}.", "Guárdalo como {one} o {other}."],
  save_messages: ["Save each message as EML.", "Guarda cada mensaje como EML."],
  export_as_pdf: ["Export it as PDF.", "Expórtalo como PDF."],
  save_picture: [
    "If it shows text, save it as PNG, JPEG or PDF.",
    "Si muestra texto, guárdalo como PNG, JPEG o PDF.",
  ],
  unpack: ["Unpack it, and add the files.", "Descomprímelo y añade los archivos."],
  convert: ["Convert it to PDF, DOCX or text (.txt).", "Conviértelo a PDF, DOCX o texto (.txt)."],
  split_file: ["Split it into several files.", "Divídelo en varios archivos."],
  file_too_big: ["It is over the limit of {limit} MiB.", "Supera el límite de {limit} MiB."],
  text_too_long: [
    "Its text is over the limit of {limit} million characters.",
    "Su texto supera el límite de {limit} millones de caracteres.",
  ],
  too_many_rows: ["It has more than {limit} rows.", "Tiene más de {limit} filas."],
  too_many_pixels: [
    "It is over the limit of {limit} million pixels. Save it at a smaller size.",
    "Supera el límite de {limit} millones de píxeles. Guárdala a un tamaño menor.",
  ],
  corrupt: [
    "It is corrupt, or is not really {format}. Check that it opens, and save or download it again.",
    "Está dañado, o no es realmente {format}. Comprueba que se abre, y guárdalo o descárgalo de nuevo.",
  ],
  cut_short: [
    "It is cut short. Save or download it again.",
    "Está incompleto. Guárdalo o descárgalo de nuevo.",
  ],
  reader_crashed: [
    "Its reader crashed. Check that it opens, and save it again.",
    "Falló su lectura. Comprueba que se abre y guárdalo de nuevo.",
  ],
  encrypted_pdf: [
    "It is encrypted with a password. Add a copy without one, as `qpdf --decrypt` makes.",
    "Está cifrado con contraseña. Añade una copia sin ella, como la que hace `qpdf --decrypt`.",
  ],
  encrypted_office: [
    "It is encrypted with a password, or in an old Office format. Save it as {format} without a password.",
    "Está cifrado con contraseña, o en un formato antiguo de Office. Guárdalo como {format} sin contraseña.",
  ],
  encrypted_odt: [
    "It is encrypted with a password. Save it as ODT without one.",
    "Está cifrado con contraseña. Guárdalo como ODT sin ella.",
  ],
  not_text: [
    "It is not text. If it should be, save it as UTF-8.",
    "No es texto. Si debería serlo, guárdalo como UTF-8.",
  ],
  not_utf8: [
    "Line {line} has characters that are not UTF-8. Save the file as UTF-8.",
    "La línea {line} tiene caracteres que no son UTF-8. Guarda el archivo como UTF-8.",
  ],
  open_quote: [
    "Row {row} opens a quote that never closes, so the rest was not read. Close it.",
    "La fila {row} abre unas comillas que no se cierran, y no se leyó el resto. Ciérralas.",
  ],
  no_text_by_ocr: [
    "It has no text that OCR can make out.",
    "No tiene texto que el OCR pueda reconocer.",
  ],
  sharper_scan: [
    "If it is a scan, add a sharper one, or try `ocrmypdf`.",
    "Si es un escaneo, añade uno más nítido o prueba `ocrmypdf`.",
  ],
  sharper_picture: [
    "If it should, add a sharper picture.",
    "Si debería tenerlo, añade una imagen más nítida.",
  ],
  poor_picture: [
    "OCR could not read it well. Check what it quotes, or add a sharper picture.",
    "El OCR no pudo leerla bien. Revisa sus citas o añade una imagen más nítida.",
  ],
  poor_pages: [
    "OCR could not read {pages*} well. Check what it quotes, or add a sharper scan.",
    "El OCR no pudo leer bien {pages*}. Revisa sus citas o añade un escaneo más nítido.",
  ],
  damaged_pages: [
    "Could not read all of {pages*}: the PDF is damaged there. Export it again.",
    "No se pudo leer por completo {pages*}: el PDF está dañado ahí. Expórtalo de nuevo.",
  ],
  textless_pages: [
    "There is no text on {pages*}, or none that OCR can make out.",
    "No hay texto en {pages*}, o el OCR no puede reconocerlo.",
  ],
  textless_pictures: [
    "OCR found no text in the picture on {pages*}. If it is a scan, add a sharper one.",
    "El OCR no encontró texto en la imagen de {pages*}. Si es un escaneo, añade uno más nítido.",
  ],
  too_many_scans: [
    "OCR stops after {limit} pages of a file, and left {pages*}. Split the file.",
    "El OCR se detiene tras {limit} páginas de un archivo, y dejó {pages*}. Divide el archivo.",
  ],
  only_pictures: [
    "It holds pictures and no text. Export it as PDF, which is read by OCR.",
    "Tiene imágenes y ningún texto. Expórtalo como PDF, que se lee por OCR.",
  ],
  hidden_parts: [
    "Left out what is hidden: {parts}. Unhide it to have it read.",
    "Se omitió lo que está oculto: {parts}. Muéstralo para que se lea.",
  ],
  embedded_file: [
    "It embeds another file, which was not read. Open it in Word and save it again.",
    "Incluye otro archivo, que no se leyó. Ábrelo en Word y guárdalo de nuevo.",
  ],
  uncomputed: [
    "It was saved without the result of {count:formula/formulas}. Open it in Excel and save it again.",
    "Se guardó sin el resultado de {count:fórmula/fórmulas}. Ábrelo en Excel y guárdalo de nuevo.",
  ],
  drawn_by_scripts: [
    "The page has no text. If scripts draw it, print it to PDF from a browser.",
    "La página no tiene texto. Si la dibujan scripts, imprímela a PDF desde un navegador.",
  ],
  wrong_picture: [
    "It is another kind of picture than its name says. Save it as PNG or JPEG.",
    "Es otro tipo de imagen que el que dice su nombre. Guárdala como PNG o JPEG.",
  ],
  reading_limit: [
    "Reading it went over the limit of {limit}.",
    "Su lectura superó el límite ({limit}).",
  ],
} as const satisfies Wordings;
