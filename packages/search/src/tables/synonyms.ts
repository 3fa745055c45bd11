// The words in which people ask for what tables commonly hold, in English and Spanish. Each line is
// one meaning, named by its first word. A word may have several.
export const SYNONYMS = `
male man men boy hombre varon masculino
female woman women girl mujer femenino
total overall altogether combined together whole entire both all conjunto global ambos todos suma
percent percentage pct share proportion porcentaje proporcion cuota
change increase decrease rise rose fall fell drop grow grew growth decline difference variance variation cambio aumento aumentar subir subida bajar caida disminucion crecer crecimiento variacion diferencia
average mean avg promedio media
median mediana
maximum max highest cap ceiling limit maximo tope limite
minimum min lowest floor minimo
under below less fewer younger juvenile minor menor menos inferior
over above more greater older adult adulto mayor superior
before prior previous earlier last antes anterior previo pasado
after following despues posterior
current present actual corriente vigente
actual real realized ejecutado
planned plan forecast projected expected target budget budgeted previsto prevision objetivo presupuesto presupuestado
original initial inicial
revised amended updated adjusted revisado ajustado modificado
price cost fee fare charge rate tariff pay precio coste costo costar cuesta tarifa cuota importe pagar vale
amount sum value balance importe monto valor saldo
quantity qty unit count cantidad unidad
number count numero
revenue sales turnover income sell sold ingreso venta facturacion vender facturar
income profit earnings earn gain beneficio ganancia utilidad resultado ganar
loss lose lost perdida
expense expenditure spending spend spent cost gasto gastar
salary wage pay paid earn compensation remuneration salario sueldo cobrar ganar retribucion
tax duty impuesto
vat iva
discount reduction descuento rebaja
loan lending lend credit prestamo credito
debt liability deuda pasivo
asset activo
cash efectivo caja
margin margen
net neto
gross bruto
operating operational operativo explotacion
interest interes
rent lease alquiler renta arrendamiento
deposit fianza deposito
stock inventory existencias inventario
employee staff headcount worker personnel workforce people employ empleado plantilla personal trabajador
customer client cliente
supplier vendor provider proveedor
student pupil estudiante alumno
teacher profesor docente maestro
school escuela colegio
child children kid niño infantil
adult adulto
senior pensioner retiree jubilado
member membership socio miembro
population inhabitant resident people live poblacion habitante
household home house hogar vivienda casa
death die died dead mortality fatality muerte fallecido defuncion morir mortalidad
birth born nacimiento nacido
arrest detencion detenido arresto
owner own responsible manager charge lead responsable encargado
start begin began commence open inicio empezar comenzar apertura abrir
end finish expire expiry expiration close due deadline fin terminar vencimiento vencer caducar cierre cerrar plazo
duration howlong length term period time duracion durar plazo periodo tiempo
long largo
short corto
direct directo
indirect indirecto
fixed fijo
variable
public publico
private privado
urban urbano
rural
receivable cobro
payable pago
unemployment unemployed jobless paro desempleo parado
retention retain keep kept conservacion conservar guardar
delivery deliver shipping ship entrega envio
cover coverage covered cobertura cubrir
participate participation participar participacion
assess test evaluate examine evaluar
substitute replacement sustituto reemplazo
exclude exclusion excluir
absent absence ausente ausencia
description definition define meaning mean descripcion definicion significar
reason why cause motivo razon causa
location where city place site address based ubicacion donde ciudad lugar sede direccion
date when fecha cuando
name who nombre quien
phone telephone tel telefono
email mail correo
status state estado
country nation pais
united unido
kingdom reino
weight weigh heavy peso pesar
height tall high altura
width wide ancho
area surface size superficie tamaño
speed fast velocidad
age aged old edad
car vehicle auto automobile coche vehiculo
theft steal stolen robo hurto
miscellaneous misc sundry other varios otros
international abroad foreign overseas extranjero internacional
domestic national nacional
import importacion
export exportacion
north northern norte
south southern sur
east eastern oriental
west western oeste occidental
white blanco
black negro
water agua
hour hourly hr hora
day daily dia diario
week weekly semana semanal
month monthly mes mensual
quarter quarterly trimestre trimestral
annual annually yearly year fiscal anual año ejercicio
night nightly noche
thousand mil miles
million millon
dollar usd dolar
euro eur
`;

/** Meanings that exclude each other. */
export const OPPOSITES = `male/female under/over before/after current/before maximum/minimum net/gross
  long/short direct/indirect fixed/variable public/private urban/rural receivable/payable import/export
  asset/debt original/revised actual/planned average/median domestic/international adult/child
  north/south east/west white/black birth/death day/month day/week week/month hour/day`;

/** Words that most questions about a table have, and that pick no row or column. */
export const GENERAL = `number no n count amount value figure level many much people person year date
  dollar usd euro eur pound thousand million billion total overall all both together altogether combined
  get got give make made hold held use used report record list show shown stand come came go went take took taken gave given collect
  according table row column large big high end yearend midyear fiscal across aged old balance
  numero cantidad cifra valor importe persona año fecha dolar mil miles millon todos ambos conjunto
  tabla fila columna registrar ascender alcanzar obtener`;
